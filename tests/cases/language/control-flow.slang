// Switches that fall through, labelled breaks, and `continue` within a switch.
//! buffer result zeros 10
import imports.output;

float classify(int n)
{
    float score = 0;
    switch (n)
    {
    case 0:
    case 1: score += 1;
    default:
        float bonus = 10;
        score += bonus;
    case 7:
        bonus = 100;
        score += bonus;
        break;
    case 8: return -1;
    }
    return score;
}
int counter() { static int count = 5; return count++; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(classify(late(1))); put(classify(late(3))); put(classify(late(7))); put(classify(late(8)));
    //! expect result = 111 110 100 -1
    int visited = 0;
    search: for (int i = 0; i < 5; i++)
    {
        for (int j = 0;; j++)
        {
            switch (j)
            {
            case 1: continue;
            case 3: if (i == late(1)) break search; break;
            }
            if (j == 4) break;
            visited++;
        }
    }
    put(visited);
    //! expect result = 5
    int n = late(0);
    do { if (n == 0) continue; n = 9; } while (false);
    $for (i in Range(2, 5)) n += i;
    put(n); put(counter()); put(counter());
    //! expect result = 9 5 6
    __target_switch
    {
    case hlsl: n = undeclared();
    case spirv: n = 1; break;
    default: n = 2;
    }
    put(n);
    //! expect result = 1
}
