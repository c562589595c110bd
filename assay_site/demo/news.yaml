# The parts of the demo's invented news items. [a/b] is a choice of words.
# A lead that ends in "~ topic" touches that topic too, which is where coders and models tend to slip.
outlets: {Saltmere Lantern: 4, Orrin Valley Courier: 3, Tarnwick Evening Bell: 2, Fenmoor Wire: 2}
places: [Saltmere, Tarnwick, Fenmoor, Orrin Bridge, Upper Quenby, Larchstead, Marlow Fen, East Harrowmere,
  Cobbleigh, Wrenhollow, Pellwick, Dunmarsh, Old Sallow, Birchmouth, Kestrel Quay, Nether Aldby]
leads:
  housing:
    positive:
      - "[Forty/Sixty/Ninety] affordable flats have opened on the site of the old [brewery/dairy/rope works] in {place}."
      - "The waiting list for a council home in {place} has fallen for the [second/third] year running."
      - "A row of derelict cottages in {place} has been restored and let to [young families/first-time tenants]."
      - "Every rough sleeper in {place} has been offered a home since a new [hostel/housing scheme] opened."
      - "Repairs to council flats in {place} now take [three/five] days on average, down from a month."
      - "A disused [railway depot/bus garage] in {place} has been turned into [thirty/fifty] low-rent homes. ~ transport"
    neutral:
      - "A survey of empty homes in {place} will begin [next week/next month]."
      - "The council has asked people in {place} where new homes should go over the next [ten/fifteen] years."
      - "Landlords in {place} will register their properties with a different office from [next month/next year]."
      - "The rules for allocating council homes in {place} are up for their [regular/five-yearly] review."
      - "A study will look at whether land beside the [primary school/college] in {place} is suitable for housing. ~ schools"
    negative:
      - "[Twelve/Twenty/Thirty] families have had to leave a block of flats in {place} after cracks appeared in its walls."
      - "Plans for [eighty/a hundred] affordable homes in {place} have collapsed after the builder pulled out."
      - "The number of households in temporary housing in {place} has [doubled/risen by half] in a year."
      - "Tenants on an estate in {place} have been living under leaking roofs for [eight/eleven] months."
      - "Damp and mould have been found in [a third/a quarter] of council flats in {place}, and some tenants have fallen ill. ~ health"
  transport:
    positive:
      - "Buses between {place} and the coast now run every [ten/fifteen] minutes, twice as often as before."
      - "The [swing/river] bridge at {place} has reopened to traffic [three/six] weeks ahead of schedule."
      - "A new cycle route through {place} has cut collisions by [a third/half] in its first year."
      - "The railway station at {place} finally has [lifts to both platforms/step-free access]."
      - "A free shuttle bus now links {place} with the [district hospital/health centre]. ~ health"
      - "A fleet of quiet electric buses, charged by [wind/solar] power, has entered service in {place}. ~ energy"
    neutral:
      - "Traffic on the main roads into {place} will be counted over the next [two/four] weeks."
      - "A consultation on parking in the centre of {place} opens on {day}."
      - "Bus routes in {place} are to be renumbered, with no change to fares or timetables."
      - "Engineers will make a routine inspection of the [footbridges/level crossings] around {place} on {day}."
      - "The routes of school buses in {place} are being reviewed, as they are every [two/three] years. ~ schools"
    negative:
      - "The last evening bus from {place} has been withdrawn, leaving [shift workers/three villages] stranded."
      - "A [landslip/sinkhole] has closed the main road into {place} for at least [two/four] months."
      - "One train in [four/five] from {place} was cancelled last month because of failing signals."
      - "The {place} ferry is out of service again after its [third/fourth] breakdown this year."
      - "Pupils in {place} face an hour's walk to school after their bus route was scrapped. ~ schools"
  energy:
    positive:
      - "A community [wind turbine/solar farm] outside {place} has cut local electricity bills by [a tenth/a fifth]."
      - "Power cuts in {place} have all but ended since the [substation/overhead line] was replaced."
      - "The old mill weir at {place} now generates enough electricity for [two/three] hundred households."
      - "New street lamps have [halved/sharply reduced] the electricity that {place} uses at night."
      - "Solar panels on the roof of the [secondary school/college] in {place} have halved its power bill. ~ schools"
      - "Free insulation has brought down heating bills in [two/four] hundred council homes in {place}. ~ housing"
    neutral:
      - "A study will measure wind speeds on the hills above {place} for [six/twelve] months."
      - "Electricity meters in {place} are due for their routine replacement [next month/next year]."
      - "Three possible routes for a power line near {place} go on display on {day}."
      - "The council's contract for [gas/electricity] in {place} is going out to tender, as it does every four years."
      - "Households on two estates in {place} will be asked how they heat their homes. ~ housing"
    negative:
      - "A substation fire left [two/five] thousand people in {place} without power for [two/three] days."
      - "The district heating network in {place} has broken down for the [third/fifth] time this year."
      - "A planned [solar farm/tidal power scheme] near {place} has been abandoned because the grid cannot take its output."
      - "A corroded main has cut off the gas supply to [half/much] of {place}."
      - "Repeated power cuts have put the [bus/taxi] charging points in {place} out of action. ~ transport"
  schools:
    positive:
      - "Reading scores at primary schools in {place} have reached a record high after a year of extra tutoring."
      - "The secondary school in {place} has opened a new [science block/library/music wing]."
      - "Class sizes in {place} have fallen after [nine/fourteen] more teachers were hired."
      - "Attendance has risen sharply since schools in {place} began serving free breakfasts."
      - "Every school in {place} now has its own counsellor, and fewer pupils are missing lessons. ~ health"
    neutral:
      - "Parents in {place} are being consulted on next year's term dates."
      - "Applications for primary school places in {place} move to a new website on {day}."
      - "The catchment areas of [three/four] schools in {place} are due for their regular review."
      - "A survey will ask pupils in {place} which [languages/evening courses] they would like to study."
      - "A study will estimate how many school places the new housing estate at {place} will need. ~ housing"
    negative:
      - "A primary school in {place} has closed [four/six] classrooms because its roof is unsafe."
      - "A shortage of teachers has forced the college in {place} to drop [physics/music/two languages]."
      - "[Forty/Seventy] children in {place} have been left without a secondary school place."
      - "Inspectors have rated the largest school in {place} inadequate for the second time."
      - "Pupils in {place} have lost [a week/two weeks] of lessons since their school's boiler failed. ~ energy"
  health:
    positive:
      - "Waiting times at the {place} health centre have halved since [two/three] more doctors joined."
      - "A walk-in clinic has opened in {place}, and will see patients seven days a week."
      - "The hospital at {place} has cleared its backlog of [hip/cataract] operations."
      - "{place} has a public dentist again for the first time in [four/six] years."
      - "Nurses now visit older people in {place} in their own homes, and hospital stays have fallen. ~ housing"
    neutral:
      - "Patients in {place} will receive a questionnaire about surgery opening hours [this week/next month]."
      - "The two doctors' practices in {place} are to share one booking system, with no change to services."
      - "The yearly review of [pharmacy/maternity] services in {place} begins on {day}."
      - "The blood-testing clinic in {place} is moving to the building next door."
      - "A study will record how long ambulances take on the roads around {place}. ~ transport"
    negative:
      - "The [maternity/minor injuries] unit at {place} has closed because of a shortage of staff."
      - "Patients in {place} now wait [four/five] weeks to see a doctor, the longest in the county."
      - "The only pharmacy in {place} has shut its doors for good."
      - "A flooded ward has forced the hospital at {place} to cancel [sixty/ninety] operations."
      - "Operations at the {place} hospital were called off on {day} when its backup generator failed. ~ energy"
sums:
  positive:
    - "The improvement cost {sum}."
    - "It was made possible by a grant of {sum}."
    - "The council contributed {sum}."
    - "About {sum} of public money went into the effort."
  neutral:
    - "The exercise has a budget of {sum}."
    - "The council has set aside {sum} for the work."
    - "It is expected to cost {sum}, in line with earlier years."
  negative:
    - "Putting things right would cost an estimated {sum}."
    - "A report puts the price of a lasting solution at {sum}."
    - "The council has been told that it would take {sum} to solve the problem."
speakers:
  officials: [councillors, a council spokesperson, the deputy mayor, county officials]
  residents: [residents, a residents' association, several local parents, people living nearby]
  business: [shopkeepers, a local employer, market traders, a group of small firms]
  experts: [a university researcher, an independent auditor, policy analysts]
reactions:
  positive: [welcomed the news, called it a turning point, said it had exceeded all expectations,
    said other towns should follow suit, described it as long overdue but very welcome,
    said the difference was already plain to see]
  neutral: [said it was too early to draw conclusions, described it as routine, asked to be kept informed,
    said more details would be known in a few months, expected little to change for now]
  negative: [called the situation unacceptable, warned that worse could follow, demanded an urgent meeting,
    said the warning signs had been ignored for years, described it as a heavy blow]
# Reactions that pull against the event, which makes its tone harder to code.
doubts:
  positive: [doubted that the gains would last, complained that it had taken far too long,
    said much more was still needed]
  neutral: [feared that cuts would follow, hoped that it would lead to real improvements]
  negative: [praised the quick response of staff, said there were grounds for hope,
    expressed confidence that a solution would be found]
other:
  - leads:
      - "The {place} [rowing/hockey/cricket] club won the county cup on {day} after a close final."
      - "The {place} under-twelves lost [narrowly/heavily] to their neighbours on {day}."
      - "A [darts/bowls/chess] team from {place} has reached the regional final for the first time."
      - "A team of [teachers/former pupils] won the charity football match in {place} on {day}. ~ schools"
    endings:
      - "About [two/three/four] hundred supporters turned out to watch."
      - "The captain thanked the volunteers who keep the team going."
      - "Training resumes next week, and newcomers are welcome."
  - leads:
      - "An exhibition of [watercolours/quilts/old photographs] opens in the {place} village hall on {day}."
      - "The {place} [lantern/folk music/food] festival returns on {day} for its [tenth/twelfth] year."
      - "The amateur dramatic society in {place} is staging a [comedy/murder mystery] this month."
      - "Model railway enthusiasts will show their [trains/layouts] in {place} on {day}. ~ transport"
      - "A retired nurse from {place} will read from her first [novel/book of poems] on {day}. ~ health"
    endings:
      - "Entry is free, and doors open at [two/six/seven]."
      - "Last year's event drew visitors from across the county."
      - "Tea and cake will be served, with any proceeds going to charity."
  - leads:
      - "[An otter/A white stag/A rare heron] has been seen near {place} for the first time in decades."
      - "A pair of [falcons/barn owls] has been spotted on the church tower in {place}."
      - "A swarm of bees settled on a [bus shelter/parked bicycle] in {place} on {day}. ~ transport"
    endings:
      - "Onlookers have been asked to keep their distance."
      - "Photographs of the sight have been widely shared."
      - "A local naturalist called it a delightful surprise."
