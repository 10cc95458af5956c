# Many gaze samples, as a column for each field of GazeSample. Arrays convert much faster than messages.
int64[] stamps_ns
float64[] x
float64[] y
bool[] valid
float64[] confidence
