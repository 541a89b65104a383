// ---- Entry points ----

// Runs one of the two callbacks. GE would not catch an exception, so each becomes a log line and a status.
// After a failure, the tasks in `bytes` are unchanged.
inline ge::graphStatus RunCallback(const gert::ExeResGenerationContext *raw, const Definition &definition,
                                   void (*calculate)(Context), void (*generate)(Context, List<Task>),
                                   std::vector<TaskBytes> *bytes) {
  if (raw == nullptr) {
    LogError("the context is null");
    return ge::GRAPH_FAILED;
  }
  try {
    CallState call{raw, definition, {}, {}, {}, {}};
    const Context context(call);
    if (CheckLogLevel(OP, DLOG_DEBUG) == 1) {
      try {
        LogCase(context, definition, bytes);
      } catch (const Failure &failure) {  // the log level must not change the result
        LogDebug(Concat("the node cannot be logged as a case: ", Str(failure.reason)));
      }
    }
    if (bytes == nullptr) {
      calculate(context);
    } else {
      const List<Task> tasks;
      LoadTasks(context, *bytes, tasks);
      generate(context, tasks);
      *bytes = SerializeTasks(tasks);
    }
    return ge::GRAPH_SUCCESS;
  } catch (const Failure &failure) {
    const Str place = failure.place.line == 0 ? Str() : Concat(failure.place.file, ":", failure.place.line, ": ");
    LogError(Concat("[", Str(raw->GetNodeName()), "] ", place, Str(failure.reason)));
    return failure.status;
  } catch (const std::exception &error) {
    LogError(Concat("[", Str(raw->GetNodeName()), "] ", error.what()));
    return ge::GRAPH_FAILED;
  } catch (...) {  // hand-written C++ may throw anything
    LogError(Concat("[", Str(raw->GetNodeName()), "] an exception of an unknown type was thrown"));
    return ge::GRAPH_FAILED;
  }
}

template <const Definition *definition, void (*callback)(Context)>
ge::graphStatus CalcOpParam(gert::ExeResGenerationContext *context) {
  return RunCallback(context, *definition, callback, nullptr, nullptr);
}

template <const Definition *definition, void (*callback)(Context, List<Task>)>
ge::graphStatus GenerateTask(const gert::ExeResGenerationContext *context, std::vector<TaskBytes> &tasks) {
  return RunCallback(context, *definition, nullptr, callback, &tasks);
}
