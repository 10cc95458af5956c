# What the wearer asks of a robot. It is sent again at each change of its state.
# Act only on a confirmed one. The header is that of the scene frame which the objects refer to.
std_msgs/Header header

# The query_id of the utterance that proposed it, as on objects. Empty for a stop.
string id

string COMMAND_PROPOSED="proposed"
string COMMAND_CONFIRMED="confirmed"
string COMMAND_CANCELLED="cancelled"
string state

# A stop is for whatever the robot is doing. Its state is always cancelled. It is no emergency stop.
string ACTION_PICK_UP="pick_up"
string ACTION_PUT="put"
string ACTION_GIVE="give"
string ACTION_GO="go"
string ACTION_OTHER="other"
string ACTION_STOP="stop"
string action

# The wearer's words, which say what an action of "other" is. A correction keeps the first ones.
string utterance

PointedObject[<=1] object

# A place, an object or a person. There is none for the wearer, or if the words give none.
PointedObject[<=1] destination

# Empty without a destination, unless that is the wearer. A place has "at".
string RELATION_AT="at"
string RELATION_ON="on"
string RELATION_IN="in"
string RELATION_UNDER="under"
string RELATION_NEXT_TO="next_to"
string RELATION_BEHIND="behind"
string RELATION_IN_FRONT_OF="in_front_of"
string RELATION_LEFT_OF="left_of"
string RELATION_RIGHT_OF="right_of"
string RELATION_TO="to"
string RELATION_TO_WEARER="to_wearer"
string relation

# The id of the command that this one corrects, if any. That one has been cancelled.
string replaces
