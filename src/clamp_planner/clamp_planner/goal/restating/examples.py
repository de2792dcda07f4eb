"""What the model is shown before a request. The examples are model-written, and name no scene or domain."""

NOTHING = "nothing"
"""The restatement of words that ask for nothing."""

_EXAMPLES = (
    ("hiya, any chance you could bung the scarf in the wardrobe? ta", "put the scarf in the wardrobe"),
    (
        "go and collect two light bulbs from the porch, leave in attic",
        "move two light bulbs from the porch to the attic",
    ),
    ("the tall vase, yeah, that lives on the window ledge", "put the tall vase on the window ledge"),
    ("put the gold ring in the tin, no sorry, the pouch", "put the gold ring in the pouch"),
    ("get hold of the torch lying on the rug and raise it", "pick up the torch that is on the rug"),
    ("get hold of the torch and shake it", "shake the torch"),
    ("carrying a crate containing a brick to the patio", "move a crate with a brick in it to the patio"),
    ("is the glove in the trunk?", NOTHING),
    ("these go in the sack: socks, hat, belt", "put the socks, the hat and the belt in the sack"),
    ("i need the green, er, the purple candle on the mantel", "put the purple candle on the mantel"),
    ("fish the coin out of the jug", "take the coin out of the jug"),
    ("wipe the mirror on the wall", "wipe the mirror on the wall"),
    ("tip everything out of the pouch onto the rug", "empty the pouch onto the rug"),
    ("set a lamp on the edge of the oak bench beside the front door", "put a lamp on the oak bench"),
    ("set the lamp beside the clock", "put the lamp next to the clock"),
    ("pop the hat in the trunk and dont leave it open", "put the hat in the trunk and close the trunk"),
    ("put the whistle in the tin. actually forget it", NOTHING),
    (
        "the marbles can all go in the jug, bar the white one",
        "put all the marbles except the white one in the jug",
    ),
    ("the clock and the lamp should trade places", "swap the clock and the lamp"),
    ("shut the gate unless it's locked", "if the gate is not locked, close the gate"),
    ("there should be nothing but the belt on the hook", "leave only the belt on the hook"),
    ("drop in jug", "put it in the jug"),
    ("you can let go of that now", "put it down"),
    ("lay what you are carrying on the rug", "put it on the rug"),
    ("drop the coin in whichever jug has nothing in it", "put the coin in the empty jug"),
    ("press the button so the fan comes on", "switch on the fan"),
    ("tug the knob of the hatch to get it open", "open the hatch"),
    ("rinse the brush, then stand it in the jug", "rinse the brush, then put the brush in the jug"),
    ("use the sack instead of the crate for the rope", "put the rope in the sack"),
    ("get an extra marble into the tin", "put one more marble in the tin"),
    (
        "pile them up: atlas at the bottom, then diary, map on top",
        "put the diary on the atlas and the map on the diary",
    ),
    ("i'd like the coin in either the tin or the jug, whichever", "put the coin in the tin or the jug"),
    ("the ring goes in with the coin", "put the ring in the thing with the coin in it"),
    (
        "whatever you can wear on your feet goes in the trunk",
        "put the things you can wear on your feet in the trunk",
    ),
    ("rope onto the hook, and the hat stays where it is", "put the rope on the hook. do not move the hat"),
    ("the diary shouldn't be on the bench", "take the diary off the bench"),
    ("get rid of the old map", "throw away the old map"),
    ("what a mess, sort this place out", "tidy up"),
    ("find a home for the whistle", "put the whistle away"),
    ("i left my scarf on the bench yesterday", NOTHING),
    (
        "add a brick to the bucket and take them both over to the shed",
        "put a brick in the bucket and move the bucket to the shed",
    ),
    ("pt teh gloev inot the trunk thx", "put the gloev in the trunk"),
    ("bolt the hatch", "bolt the hatch"),
    ("put the map on the rug. whoops. put the atlas on the rug", "put the atlas on the rug"),
    ("upend the bucket over the crate", "empty the bucket into the crate"),
    (
        "hang up the scarf but don't leave the belt in the sack",
        "hang up the scarf and take the belt out of the sack",
    ),
    ("the brush... the comb goes in the pouch", "put the comb in the pouch"),
    ("it is only the grey brick that should go into the shed", "put only the grey brick in the shed"),
    ("move the clock to the mantel, oh wait no, don't bother", NOTHING),
    (
        "put the rope in the sack, if there's a brick in it",
        "if there is a brick in the sack, put the rope in the sack",
    ),
    ("bring the comb to the bench", "move the comb to the bench"),
)

LEAD = (
    "Each request to a robot is said again as a plain command. The command keeps the names of things "
    "exactly as they were said, keeps every action, and adds nothing. "
    "Politeness and what was taken back are left out.\n\n"
    + "".join(f"Request: {request}\nCommand: {command}\n\n" for request, command in _EXAMPLES)
)
