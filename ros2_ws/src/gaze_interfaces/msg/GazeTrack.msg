# Many gaze samples, as a column for each field of GazeSample. Columns convert far more quickly.
int64[] stamps_ns
float64[] x
float64[] y
bool[] valid
float64[] confidence
