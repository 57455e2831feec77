// More arms than lavapipe could follow if each were nested in the one before.
//! buffer result zeros 17
import imports.output;

#define FOUR(F, n) F((n)) F((n + 1)) F((n + 2)) F((n + 3))
#define TWENTY(F, n) FOUR(F, n) FOUR(F, n + 4) FOUR(F, n + 8) FOUR(F, n + 12) FOUR(F, n + 16)
#define SIXTY(F, n) TWENTY(F, n) TWENTY(F, n + 20) TWENTY(F, n + 40)
#define BREAKING(n) case n: sum += n; break;
#define FALLING(n) case n: sum += 1;
#define ELSE(n) else if (i <= n) sum += n;

int chosen(int i)
{
    int sum = 0;
    switch (i)
    {
    TWENTY(BREAKING, 0)
    default: sum += 1000;
    TWENTY(FALLING, 20)
    SIXTY(BREAKING, 40) TWENTY(BREAKING, 100)
    }
    return sum;
}

int first(int i)
{
    int sum = 0;
    if (i < 0) sum -= 5;
    SIXTY(ELSE, 0) SIXTY(ELSE, 60)
    else sum += 1000;
    return sum;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    int cases[] = { -1, 5, 30, 31, 41, 73, 119, 120 };
    for (int i = 0; i < late(8); i++) put(chosen(cases[i]));
    //! expect result = 1060 5 50 49 41 73 119 1060
    for (int i = 0; i < late(8); i++) put(first(cases[i]));
    //! expect result = -5 5 30 31 41 73 119 1000
}
