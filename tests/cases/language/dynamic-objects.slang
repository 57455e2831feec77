// The host names a type by its id, in `createDynamicObject` and in memory.
//! flags -conformance Scale:IOperation=3 -conformance Shift:IOperation=7
//! buffer operations:uint = 0 0 7 0 5 0  0 0 0 0 0 0
//! buffer result zeros 5
import imports.output;

[anyValueSize(8)] interface IOperation { float apply(float x); }
struct Scale : IOperation { float factor; float apply(float x) { return x * factor; } }
struct Shift : IOperation { int16_t by; uint8_t more; float apply(float x) { return x + by + more; } }
RWStructuredBuffer<IOperation> operations;

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    put(createDynamicObject<IOperation>(late(3), 2.5).apply(2));
    //! expect result = 5
    put(createDynamicObject<IOperation>(late(7), 0x0004ffff).apply(2));
    //! expect result = 5
    put(operations[0].apply(1));
    //! expect result = 6
    operations[1] = Scale(4);
    put(operations[late(1)].apply(2));
    //! expect result = 8
}
