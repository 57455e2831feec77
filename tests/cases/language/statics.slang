// Statics start in the order of the source, but each after those that it reads.
//! buffer result zeros 8
import imports.output;
import imports.counter;
import imports.counting;
#include "imports/counting.h"

static int own = next();

float tripled() { return 3 * declaredLater; }
static float declaredSooner = tripled();
static float declaredLater = 2;

int ticket() { static int last = 20; return ++last; }
static int firstTicket = ticket();

// Each of these may read the other.
int pick(int which) { return which == 0 ? 7 : which == 1 ? left + 1 : right; }
static int left = pick(0);
static int right = pick(1);

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(own); put(included); put(imported);
    //! expect result = 13 12 11
    put(declaredSooner); put(firstTicket); put(ticket());
    //! expect result = 6 21 22
    put(right); put(left);
    //! expect result = 8 7
}
