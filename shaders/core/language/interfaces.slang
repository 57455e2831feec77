// The interfaces of containers and functions.

interface IDefaultInitializable
{
    __init();
}

interface IArray<T>
{
    int getCount();
    __subscript(int index) -> T { [Differentiable] get; }
}

interface IRWArray<T> : IArray<T>
{
    __subscript(int index) -> T { [Differentiable] get; [Differentiable] set; }
}

interface IMutatingFunc<Result, each Parameters>
{
    [mutating] Result operator()(expand each Parameters arguments);
}

interface IFunc<Result, each Parameters> : IMutatingFunc<Result, Parameters>
{
    Result operator()(expand each Parameters arguments);
}

interface IDifferentiableMutatingFunc<Result, each Parameters> : IMutatingFunc<Result, Parameters>
{
    [Differentiable] [mutating] Result operator()(expand each Parameters arguments);
}

interface IDifferentiableFunc<Result, each Parameters>
    : IFunc<Result, Parameters>, IDifferentiableMutatingFunc<Result, Parameters>
{
    [Differentiable] Result operator()(expand each Parameters arguments);
}

/// Every enum conforms.
interface __EnumType : ILogical
{
    associatedtype __Tag : __BuiltinLogicalType;
}
