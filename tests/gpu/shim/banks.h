/* Finds the conflicts that a block would have in the banks of shared memory.
 *
 * Word i lies in bank i % 32, and a bank serves one word at a time. A warp's 32 threads are served
 * together, or 8 of them if each takes a float4. The shim runs threads in turn, so it takes the nth
 * load of each, and likewise the nth store, for one instruction. That is true of threads that go
 * through their loops together, and may find false conflicts among others. */
#ifndef HP_CUDA_HOST_BANKS_H
#define HP_CUDA_HOST_BANKS_H

#include <map>
#include <set>
#include <tuple>

class shim_banks
{
  public:
    void note(unsigned thread, int word, int words, bool stores);

    /* Aborts if the accesses noted since the last call conflict. */
    void end_block();

  private:
    std::map<std::pair<unsigned, bool>, int> turns; /* by thread, and whether it stores */
    /* The words asked for at once: by first thread, turn, whether they are stored, and bank. */
    std::map<std::tuple<unsigned, int, bool, int>, std::set<int>> wanted;
};

#endif
