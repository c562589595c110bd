definition: >-
  This study asks how local papers report on public services. Each unit is one short news item.
  The items are invented for this demo.
rules: |-
  - Read the whole item before you answer.
  - Code what the text says, and not what you know or suspect.
  - Work alone. If you are unsure, choose the best answer and leave a comment.
variables:
  - name: service
    type: binary
    question: Is the item about a local public service?
    definition: The services are **housing, transport, energy, schools and health care**.
    rules: The service must be the subject. A passing mention of a bus, a teacher or a nurse is not enough.
    categories:
      - code: "yes"
        label: "Yes"
        definition: It reports on the state, running or future of one of the five services.
      - code: "no"
        label: "No"
        definition: Sport, arts, nature and anything else.
        examples:
          - {text: Bus drivers beat the fire brigade in the yearly tug of war., note: It is about a contest.}
  - name: topic
    type: nominal
    question: Which service is it mainly about?
    filter: {variable: service, codes: ["yes"]}
    definition: The service that improves, fails or is looked into in the first sentence.
    rules: Where two services appear, choose **the one that changes**, and not the place or the people affected.
    categories:
      - code: housing
        label: Housing
        definition: Building, letting and repairing homes; homelessness.
        rules: The heating and insulation of homes go under *Energy*.
      - code: transport
        label: Transport
        definition: Buses, trains, ferries, roads, cycling and parking.
        rules: Includes travel to a school or a hospital, but not ambulances.
        examples:
          - {text: The bus to the college will stop running., note: "The bus changes, and the college does not."}
      - code: energy
        label: Energy
        definition: The supply, use and price of electricity, gas and heat.
        examples:
          - {text: A heat pump has cut the clinic's gas bill., note: The clinic is only the place.}
      - code: schools
        label: Schools
        definition: Teaching, staff, places and buildings at schools and colleges.
        rules: Includes anything that costs pupils lessons, whatever broke.
      - code: health
        label: Health care
        definition: Doctors, dentists, hospitals, pharmacies and ambulances.
  - name: tone
    type: ordinal
    question: Is it bad or good news for those who use the service?
    filter: {variable: service, codes: ["yes"]}
    definition: The direction of the event that the item reports.
    rules: |-
      - Code **the event**, and not the reactions to it.
      - A cost alone is neither good nor bad.
    categories:
      - code: "-1"
        label: Negative
        definition: A service fails, shrinks or gets worse.
        examples:
          - text: The clinic has closed. Councillors praised its staff.
            note: The praise does not change the event.
      - code: "0"
        label: Neutral
        definition: A survey, a review or a change that leaves users no better or worse off.
        rules: Hopes and fears about the outcome leave it neutral.
      - code: "1"
        label: Positive
        definition: A service opens, grows or gets better.
  - name: amount
    type: ratio
    question: What sum of money is named, in thousands of pounds?
    filter: {variable: service, codes: ["yes"]}
    minimum: 0
    maximum: 5000
    definition: Enter 0 if the item names no sum.
    rules: Mind the unit. A million is **1000**.
    examples:
      - {text: "The work cost £1.2 million.", note: Enter 1200.}
      - {text: "A grant of £45,000 paid for it.", note: Enter 45.}
  - name: voices
    type: multilabel
    question: Whose reaction is reported?
    filter: {variable: service, codes: ["yes"]}
    definition: Choose all that apply, or none.
    rules: Someone must **say, ask or feel** something. Paying for a thing or being affected by it is no reaction.
    categories:
      - {code: officials, label: Officials, definition: "Councillors, the mayor's office and public servants."}
      - {code: residents, label: Residents, definition: "People who live there, and their associations."}
      - {code: business, label: Business, definition: "Firms, traders and employers."}
      - {code: experts, label: Experts, definition: "Researchers, analysts and auditors."}
  - name: note
    type: text
    question: Anything that the codebook should cover?
    definition: Optional, and never scored.
