//! buffer loose.values = 1 2
//! set loose.scale = 10
//! buffer model.first.values = 3 4
//! set model.first.scale = 100
//! buffer model.second.values = 5 6
//! set model.second.scale = 1000
//! buffer model.result zeros 3
//! expect model.result = 20 400 6000

struct Layer
{
    StructuredBuffer<float> values;
    float scale;
    float at(int i) { return values[i] * scale; }
}
struct Model
{
    ConstantBuffer<Layer> first;
    ParameterBlock<Layer> second;
    RWStructuredBuffer<float> result;
}

uniform Layer loose;
ParameterBlock<Model> model;

[numthreads(1, 1, 1)]
void computeMain()
{
    model.result[0] = loose.at(1);
    model.result[1] = model.first.at(1);
    model.result[2] = model.second.at(1);
}
