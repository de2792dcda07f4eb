# What an entity rests on or in, that it is in the gripper, or the state of a fixture.

string ON="on"
string IN="in"
string HELD="held"
string OPEN="open"
string CLOSED="closed"
string AJAR="ajar"  # Not seen to be either
string BLOCKS="blocks"  # The subject stands where the target, a fixture, moves
string KNOB_OF="knob-of"  # The subject is the knob of the target, a hot plate
string TABLE="table"

string kind  # One of the constants above, but TABLE
string subject  # An entity's name
string target  # An entity's name, or TABLE; empty for HELD and for a state
