"""The TFRecord container and the Example message, without TensorFlow."""
