# A period of steady gaze. The stamp is its start.
std_msgs/Header header
builtin_interfaces/Time end

# Its mean position, as in GazeSample.
float64 x
float64 y

# A fixation is published as soon as it is long enough to count, and again when it has ended.
bool ended
