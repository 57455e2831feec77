// The nearest declaration wins, namespaces reopen, and `using` is passed on.
//! buffer result zeros 4
import imports.output;

float which() { return 1; }
namespace outer
{
    float which() { return 2; }
    namespace inner { float call() { return which() * 10 + ::which(); } }
}
namespace outer.inner { struct Point { float x; } }
namespace front { using namespace outer.inner; }
float later(float x);
float later(float x) { return -x; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(outer::inner::call());
    //! expect result = 21
    using namespace front;
    Point point = { 4 };
    put(point.x + call()); put(later(2));
    //! expect result = 25 -2
}
