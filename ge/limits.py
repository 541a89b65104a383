"""Sizes past which input is refused. Each is far above what real operators need."""

FORMAT_CHARACTERS = 65_536
TENSORS = 4_096  # inputs and outputs of one node together
WORKSPACES = 1_024
WORDS = 65_536  # loaded for the tasks of one node together
RANK = 25  # GE's own limit
INCOMING_TASKS = 1_024
CALLBACK_SECONDS = 5
CALLBACK_BYTES = 512 << 20  # that one call of a Python callback may add to the process
FILE_BYTES = 64 << 20
MODEL_MESSAGE_BYTES = 16 << 20  # one node or task of a model, less its weights
MODEL_DICTIONARY_BYTES = 256 << 20  # the strings of its compressed attributes
PYTHON_FILE_BYTES = 4 << 20
