"""Input that is larger than these limits is refused. Real operators stay far below them."""

FORMAT_CHARACTERS = 65_536
TENSORS = 4_096  # inputs and outputs of one node together
WORKSPACES = 1_024
WORDS = 65_536  # loaded for the tasks of one node together
RANK = 25  # GE's own limit
INCOMING_TASKS = 1_024
CALLBACK_SECONDS = 5
CALLBACK_BYTES = 512 << 20  # the memory that one call of a Python callback may take
FILE_BYTES = 64 << 20
MODEL_MESSAGE_BYTES = 16 << 20  # one node or task of a model, without its weights
MODEL_DICTIONARY_BYTES = 256 << 20  # the strings of a model's compressed attributes
PYTHON_FILE_BYTES = 4 << 20
