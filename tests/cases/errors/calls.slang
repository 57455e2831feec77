// A call must fit exactly one overload best.
struct Shape { float area() { return 1; } }
void one(float x, int y) {}
void two(int a, float b) {}
void two(float a, int b) {}
T make<T>() { T value; return value; }
void floats<T : IFloat>(T x) {}
void f(Shape shape)
{
    one(1); //! error it takes 2 arguments, not 1
    one(shape, 1); //! error argument 1 is `Shape`, where `float` is needed
    two(1, 1); //! error fit this call equally well
    two(shape); //! error no overload of `two` takes (Shape)
    make(); //! error write them in `<...>`
    make<1>(); //! error generic arguments do not fit
    floats(shape); //! error `Shape` does not conform to `IFloat`
    Shape.area(); //! error needs a value to be called on
    shape(); //! error cannot be called
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() {}
