// The processes of a campaign: those that mpirun or srun started, or else this one alone.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

struct bb_mpi;

namespace braggbench {

class Ranks {
 public:
  // It loads MPI only if a launcher started several ranks. A rank that exits before `finish` ends
  // them all, with its exit status.
  Ranks();
  void finish();

  [[nodiscard]] int own() const { return own_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int node_count() const { return node_count_; }
  // Those on this node, in order, and this one's place among them.
  [[nodiscard]] const std::vector<int>& neighbours() const { return neighbours_; }
  [[nodiscard]] int place_on_node() const;
  // Of those that this rank may use, shared out among the ranks that are bound to the same ones.
  [[nodiscard]] int cores() const { return cores_; }

  // Every rank calls it, and gets what each gave.
  [[nodiscard]] std::vector<std::string> exchange(const std::string& own) const;

  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> exchange(const std::vector<T>& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<std::vector<T>> all;
    for (const std::string& bytes :
         exchange(std::string(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)))) {
      std::vector<T>& values = all.emplace_back(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    }
    return all;
  }

 private:
  void meet_neighbours();

  const bb_mpi* mpi_ = nullptr;
  int own_ = 0;
  int count_ = 1;
  int node_count_ = 1;
  int cores_ = 1;
  std::vector<int> neighbours_;
};

}  // namespace braggbench
