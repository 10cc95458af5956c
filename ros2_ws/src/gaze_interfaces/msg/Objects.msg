# What one utterance points at. The header is that of the scene frame which the boxes refer to.
std_msgs/Header header
string query_id
string utterance

# In the order spoken.
PointedObject[] objects
