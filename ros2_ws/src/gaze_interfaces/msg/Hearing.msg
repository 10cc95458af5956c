# Speech in progress, so that other nodes can work ahead. A question is asked only on `utterances`.
string STATE_SPEAKING="speaking"
string STATE_PAUSED="paused"
string STATE_NO_QUESTION="no_question"
string state

# While speaking, only its start is set. At a pause, it holds the partial transcript.
Utterance utterance
