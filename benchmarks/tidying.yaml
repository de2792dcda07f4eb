# Model-written and model-labelled. Each table lists its places, with the things that belong there.
# `on` marks a surface.
- dishwasher: dirty_plate spoon
  garbage_can: candy_wrapper used_tissue
  on bookshelf: novel
- on shoe_rack: sneaker boot
  on coat_rack: jacket
  umbrella_stand: umbrella
  key_bowl: car_key
- tool_chest: hammer wrench
  medicine_cabinet: aspirin cough_syrup
  bread_box: baguette bagel
- on spice_rack: paprika cinnamon
  on wine_rack: merlot
  knife_block: cleaver
  sink: greasy_pan
- sock_drawer: wool_sock
  desk_drawer: stapler paper_clip
  toy_box: doll rattle
  on bed: pillow
- blue_refrigerator: yogurt cheese
  blue_hamper: sweaty_shirt
  red_tool_bag: pliers
  red_purse: lipstick
- white_fruit_basket: red_apple yellow_banana
  gray_pen_holder: red_pen
  green_toy_bin: yellow_toy_car
- bowl_2: grape_1 cherry_3
  wastebasket_1: crumpled_paper_2
  closet_3: scarf_1
  on desk_1: laptop_2
- on soap_dish: soap
  on towel_rail: bath_towel
  toothbrush_cup: toothbrush
  bathtub: rubber_duck
- fish_tank: goldfish
  bird_cage: parrot
  dog_bowl: kibble
  flower_pot: tulip_bulb seedling
- sewing_kit: thimble needle
  tackle_box: fishing_lure
  golf_bag: putter
  camera_bag: zoom_lens
- kitchen_trash: eggshell chicken_bone
  kitchen_pantry: rice cereal
  garage: bicycle_pump
  dresser: pajamas
- on cutting_board: onion
  toaster: bread_slice
  teapot: tea_leaves
  on coaster: beer_glass
- filing_cabinet: tax_form invoice
  cash_register: dollar_bill
  on plate: muffin
  printer: ink_cartridge
- big_suitcase: swimsuit
  big_cooler: soda_can
  small_pill_box: vitamin
  small_coin_purse: penny
- washing_machine: muddy_jeans
  oven: raw_pizza
  fireplace: log
  on nightstand: alarm_clock
  dustbin: orange_rind
- black_bin: yellow_wrapper
  white_bowl: green_pear red_strawberry
  brown_shelf: blue_book
  blue_cup: white_straw
- paper_recycling: old_newspaper
  glass_recycling: wine_bottle
  food_waste: potato_peelings
  on charging_pad: phone
- makeup_bag: mascara eyeliner
  gym_bag: dumbbell
  school_bag: homework ruler
  diaper_bag: pacifier
  grocery_bag: broccoli
- garden_shed: rake trowel
  linen_closet: bedsheet
  cupboard: teacup saucer
  on tv_stand: remote_control
  safe: passport
