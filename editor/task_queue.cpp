#include "editor/task_queue.h"

#include <utility>

#include "engine/source/text.h"

namespace condor_policy::editor {

void TaskQueue::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

void TaskQueue::finish() {
  post([this] { isFinishing_ = true; });
  if (thread_.joinable()) thread_.join();
}

void TaskQueue::work() {
  while (!isFinishing_) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !tasks_.empty(); });
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    try {
      task();
    } catch (const std::exception& error) {
      channel_.log(Severity::Error, cat("internal error: ", error.what()));
    }
  }
}

}  // namespace condor_policy::editor
