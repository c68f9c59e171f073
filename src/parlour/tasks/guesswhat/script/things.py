"""What the scripted players call things, and which things go together."""

from functools import cache

from parlour.corpora.vocabulary import word_lists

# COCO's categories, each with its other names. Any further category goes by its own name.
_NAMES = word_lists("""
    person: human, human being, individual
    bicycle: bike, cycle, push bike
    car: automobile, sedan, motor car
    motorcycle: motorbike, motor bike, scooter, moped
    airplane: plane, aeroplane, aircraft, jet
    bus: coach
    train: tram, locomotive, railway carriage
    truck: lorry, van, pickup
    boat: ship, sailboat, canoe
    traffic light: stoplight, traffic signal, signal, light
    fire hydrant: hydrant
    stop sign: sign, road sign, street sign
    parking meter: meter
    bench: park bench
    bird: duck, pigeon, seagull
    cat: kitten, kitty
    dog: puppy
    horse: pony
    sheep: lamb, goat
    cow: bull, calf
    backpack: rucksack, back pack, school bag
    umbrella: parasol
    handbag: purse, hand bag
    tie: necktie, bow tie
    suitcase: piece of luggage, travel case
    frisbee: disc, flying disc
    skis: ski, pair of skis
    snowboard: snow board
    sports ball: ball, football, tennis ball, baseball
    baseball bat: bat
    baseball glove: glove, mitt
    skateboard: skate board
    surfboard: surf board
    tennis racket: racket, racquet
    bottle: jar, water bottle, flask
    wine glass: goblet, stemmed glass
    cup: mug, glass, tumbler, coffee cup
    bowl: dish, basin, plate
    sandwich: burger, roll
    orange: tangerine, citrus fruit
    broccoli: piece of broccoli
    hot dog: hotdog, sausage
    pizza: slice of pizza
    donut: doughnut
    cake: cupcake, pastry, slice of cake
    chair: stool, armchair
    couch: sofa, settee
    potted plant: plant, houseplant, flower pot, flower
    bed: mattress
    dining table: table, desk, dinner table
    toilet: lavatory, commode
    tv: television, monitor, screen
    laptop: computer, notebook computer
    mouse: computer mouse
    remote: remote control, controller
    keyboard: computer keyboard
    cell phone: phone, mobile, mobile phone, cellphone, smartphone
    microwave: microwave oven
    oven: stove, cooker
    sink: washbasin, wash basin
    refrigerator: fridge, freezer
    book: magazine, notebook
    clock: timepiece, wall clock
    vase: flower vase, urn
    scissors: pair of scissors
    teddy bear: teddy, stuffed animal, soft toy, doll
    hair drier: hair dryer, blow dryer
    toothbrush: tooth brush, brush
""")

# A kind's members are categories, or COCO's supercategories after a #.
_MEMBERS = word_lists("""
    alive: person, #animal, potted plant
    animal: #animal
    vehicle: #vehicle
    wheeled: bicycle, car, motorcycle, bus, train, truck, skateboard
    street: #outdoor
    food: #food
    fruit: banana, apple, orange
    vegetable: broccoli, carrot
    sweet: donut, cake
    furniture: chair, couch, bed, dining table, bench
    seat: chair, couch, bench
    electronic: #electronic, microwave, oven, toaster, refrigerator, hair drier
    appliance: #appliance
    kitchenware: #kitchen
    cutlery: fork, knife, spoon
    container: bottle, wine glass, cup, bowl, vase
    drink: bottle, wine glass, cup
    sports: #sports
    worn: backpack, handbag, tie, baseball glove
    accessory: #accessory
    bag: backpack, handbag, suitcase
    ornament: vase, potted plant, clock
    toy: teddy bear, kite, frisbee
""")

# What completes "is it ...?"; or, with a question mark, a whole question.
KINDS = word_lists("""
    alive: alive, living, a living thing, a living being, something that lives, does it grow?
    animal: an animal, a creature, one of the animals, some kind of animal, a beast
    vehicle: a vehicle, one of the vehicles, used for transport, some kind of vehicle,
        can you ride in it?, can it be driven?
    wheeled: on wheels, something with wheels, does it have wheels?, has it got wheels?
    street: a street fixture, part of the street, fixed to the pavement
    food: food, edible, something to eat, a food item, eatable, some kind of food,
        can you eat it?, can it be eaten?, would you eat it?
    fruit: a fruit, fruit, a piece of fruit, one of the fruits
    vegetable: a vegetable, a veggie, one of the vegetables
    sweet: a dessert, sweet, something sweet
    furniture: furniture, a piece of furniture, some kind of furniture, part of the furniture
    seat: a seat, something to sit on, for sitting, can you sit on it?, do people sit in it?
    electronic: electronic, electrical, a device, an electronic device, a gadget, electronics,
        does it use electricity?, do you plug it in?
    appliance: an appliance, a kitchen appliance, a machine
    kitchenware: kitchenware, tableware, a kitchen item, used for eating or drinking
    cutlery: cutlery, a utensil, silverware, something to eat with, do you eat with it?
    container: a container, a vessel, something that holds things, can it hold liquid?
    drink: a drink, a beverage, something to drink from, can you drink from it?,
        do you drink out of it?
    sports: sports equipment, used in a sport, sports gear, used to play a game,
        do you play with it?
    worn: worn, something to wear, being worn, clothing, can you wear it?, is someone wearing it?
    accessory: an accessory, something you carry around, a personal item
    bag: a bag, some kind of bag, luggage, one of the bags
    ornament: a decoration, decorative, an ornament
    toy: a toy, a plaything
""")

# Boxes cannot settle these. Who is asked them: a supercategory, or * for any of COCO's.
LOOKS = word_lists("""
    *: white, black, red, blue, green, yellow, brown, grey, pink, silver, dark, light in colour,
        round, shiny, made of wood, made of metal, made of plastic, on the floor, on the wall,
        on a shelf, partly hidden, fully visible, can you see all of it?,
        does it have writing on it?
    person: a man, a woman, male, female, a child, a boy, a girl, an adult, a lady, a player,
        standing, sitting, walking, smiling, facing us, looking at the camera, wearing a hat,
        wearing glasses, wearing white, wearing black, wearing red, wearing blue, in shorts,
        holding something, is he wearing a jacket?, does she have long hair?,
        are they wearing a striped shirt?, can you see their face?
    animal: standing, lying down, eating, facing us, a young one, can you see its head?
    vehicle: parked, moving, on the road, coming toward us, are its lights on?
    kitchen: empty, full, does it have a lid?, is there something in it?
    furniture: empty, in use, is someone sitting on it?
""")
_OF_COCO = {"person", "vehicle", "outdoor", "animal", "accessory", "sports", "kitchen", "food"}
_OF_COCO |= {"furniture", "electronic", "appliance", "indoor"}


def names_of(category: str) -> list[str]:
    """A category's own name, then its others."""
    return [category, *_NAMES.get(category, [])]


@cache
def kinds_of(category: str, supercategory: str) -> list[str]:
    """The kinds that a category belongs to."""
    kinds = [k for k, members in _MEMBERS.items() if {category, f"#{supercategory}"} & {*members}]
    is_own = supercategory not in ("", category, *_OF_COCO)
    return list(dict.fromkeys([*kinds, supercategory])) if is_own else kinds


@cache
def looks_of(supercategory: str) -> list[str]:
    """What may be asked of a thing's looks. The likelier are listed more often."""
    own = LOOKS.get(supercategory, [])
    return own * 3 + LOOKS["*"] if supercategory in _OF_COCO else []
