# Mono sound. The stamp is the capture time of the first sample.
std_msgs/Header header
uint32 rate_hz
int16[] samples

# Nothing follows (a recording ended, a talk button was released), so speech in progress is over.
bool last
