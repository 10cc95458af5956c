# Speech that has not ended yet, for working ahead. Only the utterances topic asks a question.
string STATE_SPEAKING="speaking"
string STATE_PAUSED="paused"
string STATE_NO_QUESTION="no_question"
string state

# Its start; and at a pause, the question that it will be if no more is said.
Utterance utterance
