# robosuite's Panda. Its flange is 0.5 mm shorter than the vendor's, and its fingers sit 6 mm deeper in the hand.
version: 1
extends: panda
name: robosuite panda
origins:
  panda_leftfinger: [0, 0, 0.0519]
  panda_rightfinger: [0, 0, 0.0519]
  panda_hand_tcp: [0, 0, 0.0969]
