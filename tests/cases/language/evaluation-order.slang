// Operands go from left to right, targets are found once, and `&&`, `||` and `?:` stop early.
//! buffer result zeros 13
import imports.output;

static int trace = 0;
int note(int digit) { trace = trace * 10 + digit; return digit; }
float take() { let was = trace; trace = 0; return was; }
int grow(inout int x) { x += 10; return 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(note(1) > note(2)); put(take());
    //! expect result = 0 12
    put(note(late(0)) != 0 && note(2) != 0); put(note(3) != 0 || note(4) != 0); put(take());
    //! expect result = 0 1 3
    put(late(1) > 0 ? note(5) : note(6)); put(take());
    //! expect result = 5 5
    int values[3] = { 1, 2, 3 };
    values[note(1)] += note(7);
    put(values[1]); put(take());
    //! expect result = 9 17
    int x = 1;
    put(x + grow(x)); put(x++ + x); put(--x);
    //! expect result = 2 23 11
}
