# Mono audio. The stamp is the capture time of the first sample.
std_msgs/Header header
uint32 rate_hz
int16[] samples

# No audio follows: a recording ended, or push-to-talk was released. Any speech in progress ends.
bool last
