# A wide square of a frame, which a model can encode before it is known which object is meant.
sensor_msgs/CompressedImage image
Region region

# In a query: the 3x3 homography, by rows, from the primary keyframe's pixels to this image's.
float64[9] from_keyframe
