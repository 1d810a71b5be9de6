#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "editor/channel.h"

namespace condor_policy::editor {

// A thread that does tasks in order. One that throws is logged, and the next goes on.
class TaskQueue {
 public:
  explicit TaskQueue(Channel& channel) : channel_(channel), thread_([this] { work(); }) {}
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue() { finish(); }

  void post(std::function<void()> task);
  // Waits for the tasks that were posted. Later ones are never done.
  void finish();

 private:
  void work();

  Channel& channel_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool isFinishing_ = false;
  std::thread thread_;
};

}  // namespace condor_policy::editor
