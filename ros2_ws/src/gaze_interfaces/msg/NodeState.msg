# What a node tells the other nodes about itself, four times a second. It starts and paces a replay,
# detects its end, and reveals restarts. Its fields may change between releases.
string name

# A new value means that the node was restarted.
uint32 process_id

string PHASE_STARTING="starting"
string PHASE_READY="ready"
string PHASE_PLAYING="playing"
string phase

# What is wrong, for people. Empty when all is well.
string warning

# The topics that the node subscribes to. Then those that it publishes, with the number of
# subscribers that each publisher has matched: until that includes everyone, messages would be lost.
string[] subscriptions
string[] publications
uint32[] matched_subscribers

MessageCounts counts

# The node writes answers to disk, so a replay may end only once counts.answers has caught up.
bool saves_answers

# A node that has fallen behind holds the playback clock at or before this stamp.
int64[<=1] playback_limit_ns

# From the player, once the recording is open: its first stamp, and whether its questions must be
# transcribed from its audio.
int64[<=1] recording_start_ns
bool needs_transcription

# In a study: the CRC-32 of the Controls.settings that the VLM node has loaded.
uint32 condition_checksum

# From the synchronizer: the CPU time that it spent when the last utterance arrived.
float64 query_cpu_ms

DeviceStatus device
