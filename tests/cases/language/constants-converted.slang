// A constant converts as the same value would at run time.
//! buffer result zeros 5
import imports.output;

static const uint64_t kHalfWay = 0x8000000000000000ull;
static const float kAsFloat = kHalfWay;

struct Wrapped<let N : int>
{
    static const float kFloat = float(uint(N));
    static const int64_t kWide = int64_t(uint(N));
}
struct Cut<let N : uint64_t> { static const float kWhole = N; static const float kLow = int(N); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(kAsFloat / exp2(63.0)); put(Wrapped<-1>.kFloat / exp2(32.0)); put(int(Wrapped<-1>.kWide >> 31));
    //! expect result = 1 1 1
    put(Cut<kHalfWay>.kWhole / exp2(63.0)); put(Cut<kHalfWay + 3>.kLow);
    //! expect result = 1 3
}
