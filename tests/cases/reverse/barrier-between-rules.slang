// The reverse sweep keeps a barrier across which only custom rules hand on adjoints.
//! buffer o zeros 32
//! expect o = 32 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
RWStructuredBuffer<float> o;
groupshared float tile[32]; groupshared float adj[32];
[BackwardDerivative(putB)] void put(uint i,float v){tile[i]=v;}
void putB(uint i,inout DifferentialPair<float> v){v=diffPair(v.p,adj[i]);}
[BackwardDerivative(takeB)] float take(uint i){return tile[i];}
void takeB(uint i,float d){adj[i]=d;}
[Differentiable] float f(uint i,float x){put(i,x);GroupMemoryBarrierWithGroupSync();return take((i+1)%32);}
[shader("compute")][numthreads(32,1,1)] void computeMain(uint i:SV_GroupIndex){ adj[i]=0;GroupMemoryBarrierWithGroupSync(); var x=diffPair(1.0); bwd_diff(f)(i,x,i+1.0); o[i]=x.d;}
