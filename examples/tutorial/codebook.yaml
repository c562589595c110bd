definition: How local papers report on public services. The items are invented for the tutorial.
rules: Code what the text says, and not what you know or suspect.
variables:
- name: topic
  type: nominal
  question: Which service is it mainly about?
  rules: Where two services appear, choose **the one that changes**.
  categories:
  - {code: housing, label: Housing, definition: "Building, letting and repairing homes."}
  - {code: transport, label: Transport, definition: "Buses, trains, roads and parking."}
  - {code: energy, label: Energy, definition: "The supply and price of electricity, gas and heat."}
  - {code: schools, label: Schools, definition: "Teaching, staff, places and buildings."}
  - {code: health, label: Health care, definition: "Doctors, dentists, hospitals and ambulances."}
  - {code: other, label: None of these, definition: "Sport, arts, nature and anything else."}
- name: tone
  type: ordinal
  question: Is it bad or good news for those who use it?
  filter: {variable: topic, codes: [housing, transport, energy, schools, health]}
  categories:
  - {code: negative, label: Negative, definition: A service fails or shrinks.}
  - {code: neutral, label: Neutral, definition: A survey or a change that leaves users as they were.}
  - {code: positive, label: Positive, definition: A service opens or gets better.}
