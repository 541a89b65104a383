// ---- Entry points ----

inline Str PythonLine(const Definition &definition, int line) {
  int nearest = 0;
  Str place;
  for (const Definition::PythonFile &file : definition.lines) {
    for (const Definition::Mark &mark : file.marks) {
      if (nearest < mark.line && mark.line <= line) {
        nearest = mark.line;
        place = Concat(file.name, ":", Int(mark.python_line));
      }
    }
  }
  return place;
}

// Runs `body`. No exception may leave a callback, as GE would not catch it.
template <typename Body>
ge::graphStatus Enter(const gert::ExeResGenerationContext *raw, const Definition &definition,
                      const std::vector<TaskBytes> *tasks, Body body) {
  if (raw == nullptr) {
    LogError("the context is null");
    return ge::GRAPH_FAILED;
  }
  const Context context(raw, definition);
  try {
    if (CheckLogLevel(OP, DLOG_DEBUG) == 1) {
      try {
        CaseLog(context, definition).Write(tasks);
      } catch (const Failure &failure) {  // the log level must not change the result
        LogDebug(Concat("the node cannot be logged as a case: ", Str(failure.reason)));
      }
    }
    body(context);
    return ge::GRAPH_SUCCESS;
  } catch (const Failure &failure) {
    LogError(Concat("[", context.GetNodeName(), "] ", PythonLine(definition, failure.line), ": ", Str(failure.reason)));
    return failure.status;
  } catch (const std::exception &error) {
    LogError(Concat("[", context.GetNodeName(), "] ", error.what()));
    return ge::GRAPH_FAILED;
  }
}

inline ge::graphStatus RunCalcOpParam(const gert::ExeResGenerationContext *raw, const Definition &definition,
                                      void (*callback)(Context)) {
  return Enter(raw, definition, nullptr, callback);
}

// After a failure, `bytes` is as it came.
inline ge::graphStatus RunGenerateTask(const gert::ExeResGenerationContext *raw, const Definition &definition,
                                       std::vector<TaskBytes> &bytes, void (*callback)(Context, List<Task>)) {
  return Enter(raw, definition, &bytes, [&](Context context) {
    const List<Task> tasks;
    LoadTasks(context, bytes, tasks);
    callback(context, tasks);
    bytes = SerializeTasks(tasks);
  });
}
