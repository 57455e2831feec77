// `struct A = B;` names a type within a function too.
//! buffer result zeros 1
//! expect result = 2.5
RWStructuredBuffer<float> result;
void computeMain()
{
    struct Real = float;
    Real x = 2.5;
    result[0] = x;
}
