#include "banks.h"

#include <algorithm>
#include <string>

#include "shim.h"

constexpr int BANKS = 32;

void shim_banks::note(unsigned thread, int word, int words, bool stores)
{
    unsigned first_thread = thread - thread % (BANKS / words);
    int turn = turns[{thread, stores}]++;
    wanted[{first_thread, turn, stores, word % BANKS}].insert(word);
}

void shim_banks::end_block()
{
    size_t ways = 0;
    for (const auto &[when, words] : wanted)
        ways = std::max(ways, words.size());
    if (ways > 1)
        shim_fault(("a bank conflict of " + std::to_string(ways) + " ways").c_str());
    turns.clear();
    wanted.clear();
}
