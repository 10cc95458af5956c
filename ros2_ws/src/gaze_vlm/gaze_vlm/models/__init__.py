"""Vision-language models. Importing anything in here but `interface` loads torch."""
