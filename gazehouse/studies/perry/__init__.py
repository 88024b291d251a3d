"""The gaze-bin and LSTM studies of Perry (2020)."""
