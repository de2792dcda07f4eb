# What an entity rests on or in, or that it is in the gripper.

string ON="on"
string IN="in"
string HELD="held"
string TABLE="table"

string kind  # ON, IN or HELD
string subject  # An entity's name
string target  # An entity's name, or TABLE; empty for HELD
