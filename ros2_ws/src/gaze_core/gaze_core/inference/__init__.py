"""What several packages need to run models: the hub client, ONNX Runtime and the OpenAI API."""
