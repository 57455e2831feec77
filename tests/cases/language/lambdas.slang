// Lambdas copy what they capture, and functions are values too.
//! buffer result zeros 7
import imports.output;

float twice(IFunc<float, float> f, float x) { return f(f(x)); }
float viaType(f : functype(float) -> float) { return f(3); }
float cube(float x) { return x * x * x; }
float composed(IFunc<float, float> f) { return twice((float x) => f(x) + 1, 0); }
struct Scaler
{
    float factor;
    float run(float x) { return twice((float y) => y * factor, x); }
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    float step = late(2.0);
    let add = (float x) => x + step;
    step = 100;
    put(twice(add, 1)); put(viaType(cube)); put(Scaler(3).run(1)); put(composed(add));
    //! expect result = 5 27 9 6
    let nested = (int n) => { let inner = () => n + step; return inner(); };
    put(nested(1));
    //! expect result = 101
    put(viaType((float x) => int(x) / 2));
    //! expect result = 1
}
