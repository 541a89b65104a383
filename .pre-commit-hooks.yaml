- id: gentask
  name: gentask check
  description: Check the prototypes, kernels and callbacks of every Ascend operator
  entry: gentask check
  args: [.]
  language: python
  files: '(?i)(\.(c|cc|cpp|cxx|h|hh|hpp|hxx|json|py)|CMakeLists\.txt|gentask\.toml)$'
  # An operator is several files, and one helper serves many operators.
  pass_filenames: false
  require_serial: true
- id: gentask-generate
  name: gentask generate --check
  description: Fail if the generated C++ is older than its Python; options come from gentask.toml
  entry: gentask generate --check
  language: python
  files: '(?i)(\.(cmake|cpp|h|py)|gentask\.toml)$'
  pass_filenames: false
  require_serial: true
