// An interface value has room for each type that it may hold, so none may hold another.
RWStructuredBuffer<float> result;
interface IShape { float area(); }
struct Unit : IShape { float area() { return 1; } }
struct Scaled : IShape { IShape inner; float area() { return 2 * inner.area(); } } //! error would contain itself

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { IShape shape = Unit(); if (result[0] > 0) shape = Scaled(shape); result[0] = shape.area(); }
