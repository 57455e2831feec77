//! buffer o:uint = 1 1073741824 0 0
//! expect o:uint = _ _ 1 1074790400
RWStructuredBuffer<uint> o;

[numthreads(1, 1, 1)]
void computeMain() { asuint(2 * asdouble(o[0], o[1]), o[2], o[3]); }
