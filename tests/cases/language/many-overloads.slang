// A long list of overloads is searched by the type of the first argument, and still chooses as a short one does.
//! buffer result zeros 8
import imports.output;

#define TAG(n) struct Tag##n { int value; } int pick(Tag##n tag) { return n; } \
    int operator+(Tag##n a, int b) { return n * b; }
TAG(1) TAG(2) TAG(3) TAG(4) TAG(5) TAG(6) TAG(7) TAG(8) TAG(9)
struct Child : Tag8 {}
struct Other { int value; }
int pick(Tag9 tag, int more) { return 90 + more; }
int pick(float x) { return 100; }
int pick<T>(T anything, bool flag) { return 200; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(pick(Tag2(0)));
    put(pick(Tag9(0)));
    put(pick(Tag9(0), 3));
    put(pick(Child()));
    put(pick(late(1)));
    put(pick(Other(0), true));
    put(Tag7(0) + 2);
    put(late(1) + 2);
    //! expect result = 2 9 93 8 100 200 14 3
}
