// Braces, implicit and written constructors, and the initialisers of fields.
//! buffer result zeros 25
import imports.output;

struct Inner { float2 at; int weight = 7; }
struct Outer { Inner inner; float scale = 2; float area = scale * scale; }
struct Built
{
    float kept = 5;
    float made;
    __init() { made = 1; }
    __init(float x, float y = 3) { made = x * y; if (x < 0) return; kept = 0; }
}
struct Base { float a = 1; float get() { return a; } }
struct Derived : Base { float b = 2; }
struct Box<T> { T value; }
float sum(float values[]) { float total = 0; for (int i = 0; i < values.getCount(); i++) total += values[i]; return total; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Outer partial = { 1, 2 };
    put(partial.inner.at); put(partial.inner.weight); put(partial.area);
    //! expect result = 1 2 7 4
    Outer whole = Outer(Inner(3), 5);
    put(whole.inner.at); put(whole.area);
    //! expect result = 3 3 25
    Built plain;
    Built pair[2] = { { 2 }, Built(-1, 4) };
    put(plain.made); put(pair[0].made); put(pair[0].kept); put(pair[1].made); put(pair[1].kept);
    //! expect result = 1 6 0 -4 5
    Derived derived = { 8 };
    Base base = derived;
    put(derived.get()); put(derived.b); put(base.a); put(((Inner)0).weight);
    //! expect result = 8 2 8 7
    float2 flat[] = { 1, 2, 3, 4, 5 };
    float listed[] = { 1, 2, 3 };
    float3 spread = { 7 };
    float3 begun = { 8, 9 };
    put(spread.z); put(begun.yz);
    //! expect result = 7 9 0
    put(flat.getCount()); put(flat[2]); put(sum(listed)); put(Box(2.5).value);
    //! expect result = 3 5 0 6 2.5
}
