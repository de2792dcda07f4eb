# What the world node holds to be true and wanted.

uint64 revision  # Rises with each change
string[] objects  # The domain's constants among them
string[] types  # One for each object
string[] facts  # "(at rover dock)", and "(= (charge rover) 80)" for a number
string[] derived  # The facts that follow from those
string goal  # A PDDL formula; empty if there is none
string problem  # All of that as a PDDL problem, with any rules and metric
