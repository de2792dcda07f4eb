# What a thing on a table may be called. These are a phrase's rivals, and no limit on what can be asked for.
#
# "mug = cup" says that a mug may also be called a cup. A name's last word always counts: a soup can is a can.
# After a change, run `python -m perception_bridge.naming.vocabulary` to embed the names again.

# What depth can show to be hollow.
vessels:
  common: [bowl, cup, mug = cup, plastic cup, paper cup, drinking glass = cup, pot, pan, basket, open box, bin,
    plastic tub = container = box, food container = tub = box, tray]
  others: [baking dish, baking tin = pan, beaker, bucket, cardboard tray, casserole dish, colander, egg cup,
    flower pot, frying pan = skillet, ice cube tray, jug = pitcher, measuring cup, mixing bowl, mortar, muffin tin,
    pen holder = cup, pitcher = jug, ramekin = bowl = dish, saucepan = pot = pan, sieve, storage bin = box,
    teacup = cup, trash can = bin, tumbler = cup = glass, vase, wine glass, crate = box, ashtray, dish rack]

things:
  common: [apple, banana, orange, lemon, block = cube = brick, cube block = cube, ball, book, bottle, box, can = tin,
    jar, plate = dish, spoon, fork, knife, pen, marker = pen, sponge, scissors, phone, toy, bag, donut = doughnut,
    canister = can = container = tin, water bottle, cable = cord = wire, towel = cloth]
  others: [
    # Fruit and vegetables.
    apricot, avocado, bell pepper, broccoli, cabbage, carrot, cherry, chili pepper, corn, cucumber, eggplant,
    garlic, grapefruit, grapes, kiwi, lettuce, lime, mango, melon, mushroom, onion, peach, pear, pineapple, plum,
    potato, pumpkin, radish, strawberry, tomato, zucchini,
    # Other food.
    bagel, bread, burger, butter, cake, candy, cheese, chocolate bar = chocolate = candy, cookie = biscuit,
    croissant, egg, granola bar, hot dog, muffin, pizza, sandwich, sausage, steak = meat, tea bag,
    # Packed food.
    beer bottle, beer can, candy bag, candy box, cereal box, chips bag, chips can = tube = canister, coffee can = tin,
    coffee jar, cookie box, cookie tin = box, cracker box, cream cheese box, egg carton, honey jar, jam jar,
    gelatin box, juice bottle, juice carton = box, ketchup bottle, mayonnaise bottle, meat can = tin,
    milk bottle, milk carton = box, mustard bottle, nut can = tin = jar, oil bottle, pasta box, peanut butter jar,
    pepper grinder, pudding box, rice bag, salad dressing bottle, salt shaker, sauce bottle, snack bag = packet,
    snack box, soda bottle, soda can, soup can = tin, spice jar = shaker = bottle, sugar box, syrup bottle, tea box,
    tea tin = can = box, tuna can = tin, wine bottle, yogurt cup, bean can = tin,
    # In the kitchen.
    bottle opener, can opener, chopsticks, coaster, coffee maker, coffee pot, cutting board, dish brush, funnel,
    grater, kettle, ladle = spoon, lid, lunch box, moka pot, napkin, oven mitt = glove, paper towel roll, peeler,
    placemat = mat, rolling pin, saucer = plate, spatula, stove = burner = hob = cooktop, straw, teapot, thermos = flask = bottle,
    toaster, tongs, whisk, wooden spoon, aluminum foil,
    # Cleaning and care.
    bandage, cleaner bottle, comb, cotton swabs, deodorant, detergent bottle, dustpan, glue bottle, hair dryer,
    hairbrush = brush, hand sanitizer = bottle, lipstick, lotion bottle, medicine box, perfume bottle, pill bottle,
    razor, scrub brush, shampoo bottle, soap bar, soap bottle = dispenser, spray bottle, spray can, tissue box,
    toilet paper = roll, toothbrush, toothpaste tube, wipes canister = tub = container, face mask,
    # At a desk.
    binder, binder clip, calculator, card, cardboard box, clipboard, crayon, envelope, eraser, folder, glue stick,
    highlighter = marker = pen, hole punch, magazine, notebook = book, paper clip, paper sheet, pencil,
    pencil case, pencil sharpener, rubber band, ruler, stapler, sticky notes, tape dispenser, tape roll,
    whiteboard eraser,
    # Electrical.
    alarm clock, battery, camera, charger, circuit board, computer mouse, disc, earphones, flashlight = torch,
    game controller, hard drive, headphones, keyboard, lamp, laptop = computer, light bulb, microphone, monitor,
    power adapter = charger, power strip, remote control = remote, speaker, tablet, usb stick, watch, motor,
    # Tools and parts.
    allen key, bearing, bolt = screw, bracket, caliper, chain, chisel, clamp, power drill, drill bit, gear,
    glue gun, hammer, hinge, hook, hose, magnet, mallet = hammer, metal plate, multimeter, nail, nut,
    padlock = lock, paint can, paintbrush = brush, peg, pipe = tube, pliers, pulley, rod, rope, saw, screw,
    screwdriver, soldering iron, spirit level, spring, tape measure, toolbox = box, utility knife = cutter,
    washer, wheel, wooden plank = board, wrench = spanner, zip tie, safety glasses = goggles,
    # In a laboratory.
    flask, petri dish, pipette, scale, syringe, test tube, test tube rack, thermometer, tweezers, vial = bottle,
    # Toys and games.
    action figure = toy, balloon, baseball = ball, dice = die, doll = toy, football = ball, golf ball,
    lego brick = block = toy, marble = ball, playing cards, puzzle cube = toy, rubber duck = toy,
    stuffed animal = toy = plush, teddy bear = toy, tennis ball, toy airplane = plane, toy animal, toy car,
    toy dinosaur, toy robot, toy train, toy truck, wooden block, cylinder, cone, ring, foam brick = block,
    # About the house.
    backpack = bag, belt, candle, cap = hat, clothespin = peg, cloth = rag = towel, coin, cushion = pillow, figurine,
    flower, gift box, glasses, glove, hanger, hat, key, lighter, matchbox, picture frame, plant, plastic bag,
    pouch = bag, shirt, shoe, slipper, sock, stone = rock, sunglasses = glasses, umbrella, wallet, yarn,
    crumpled paper = trash, wrapper = trash, bottle cap, cork, shelf, drawer, knob = dial,
    cabinet = cupboard = dresser = chest, microwave = oven, wine rack]
