// Whether brackets are a cast or generic arguments depends on what a name means where it is used.
//! buffer result zeros 10
import imports.counting;

RWStructuredBuffer<float> result;

static const float T = 3;
T twice<T : IFloat>(T x) { return x + x; }
struct Box<T : IFloat> { T minusOne() { return (T)-1; } }
struct Width { float value; }
struct Frame { float Width; float doubled() { return (this.Width) * 2; } }
float halved(float Width) { return (Width) * 0.5; }

float bar<int A, int B>(float x) { return A * x + B; }
float scale<int A, int B>(float x) { return A * x + B; }
struct Lens
{
    float scale;
    float grab<int A, int B>(float x) { return A * x + B + scale; }
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Lens lens = { 1 };
    Box<float> box;
    result[0] = (T) * (T);
    result[1] = (T) - 1;
    result[2] = box.minusOne() + twice(1.0);
    result[3] = halved(((Width)(4.0)).value);
    result[4] = bar<2, 3>(1);
    result[5] = scale<2, 4>(1);
    result[6] = lens.grab<2, 4>(1);
    result[7] = later<2, 6>(1) + rgb<0, 0>(1);
    Frame frame = { 4 };
    Real one = 1;
    result[8] = (frame.Width) - one + frame.doubled();
    result[9] = 2 * (Real)-one;
}

float later<int A, int B>(float x) { return A * x + B; }
float rgb<int A, int B>(float x) { return A * x + B; }
//! expect result = 9 2 1 2 5 6 7 8 11 -2
