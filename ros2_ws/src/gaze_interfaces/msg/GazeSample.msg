# Where the wearer looks in the scene image. The stamp is the time of capture.
std_msgs/Header header

# Fractions of the image's width and height, from its top left corner.
float64 x
float64 y

# False in a blink, or when the tracker has lost the eyes. Then x and y mean nothing.
bool valid

# The tracker's own confidence, from 0 to 1; 1 when it gives none.
float64 confidence 1.0
