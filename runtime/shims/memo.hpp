#pragma once

#include <map>
#include <mutex>

namespace tilesmith::shim {

// Answers that are slow to get, for all threads. They are never destroyed, since programs call at exit too.
template <class Question, class Answer>
class Memo {
 public:
  template <class Find>
  Answer recall(const Question& question, const Find& find) {
    std::unique_lock lock(mutex_);
    if (const auto known = answers_->find(question); known != answers_->end()) return known->second;
    // The loader has a lock of its own, and holds it while a library's constructors call us.
    lock.unlock();
    const Answer answer = find();
    lock.lock();
    return answers_->try_emplace(question, answer).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<Question, Answer>* answers_ = new std::map<Question, Answer>;
};

}  // namespace tilesmith::shim
