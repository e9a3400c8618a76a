package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/quern/quern/cmd/mnistbench/internal/torch"
	"github.com/quern/quern/cmd/mnistbench/internal/trained"
	"github.com/quern/quern/internal/console"
	"github.com/quern/quern/kernels"
	"github.com/quern/quern/mlp"
	"github.com/quern/quern/mnist"
)

type importer struct {
	torch.Facts
	activations, layers []string
	kind                *choice
	data                string
	loader              mnist.Loader
}

func importCommand(out *printer) *cobra.Command {
	im := importer{loader: mnist.Loader{Notify: out.Notice}}
	cmd := &cobra.Command{
		Use:   "import IN.safetensors OUT.safetensors",
		Short: "Convert a PyTorch network of Linear layers",
		Long: "Convert what safetensors.torch.save_file wrote of a network of Linear layers.\n" +
			"Its inputs were (value / pixel scale − mean) / std.",
		Example: examples("import torch.safetensors model.safetensors --activation relu",
			"import torch.safetensors model.safetensors --activation relu \\\n    --mean 0.1307 --std 0.3081"),
		Args: needs("IN.safetensors", "OUT.safetensors"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&im.activations, "activation", nil,
		"`names` for all hidden layers, or for each: tanh, sigmoid, relu, gelu, silu or linear")
	flags.Float64SliceVar(&im.Mean, "mean", []float64{0}, "`numbers` subtracted from all inputs, or from each")
	flags.Float64SliceVar(&im.Std, "std", []float64{1}, "`numbers` that they are then divided by")
	flags.Lookup("mean").DefValue, flags.Lookup("std").DefValue = "0", "1"
	flags.Float64Var(&im.PixelScale, "pixel-scale", 0,
		"what values are first divided by (default: 255 for pixels up to 255, as in ToTensor; or 1)")
	flags.StringVar(&im.data, "data", "", "the training data, for its shape, units, columns and classes: "+dataUsage)
	labelFlag(flags, &im.loader.Label)
	flags.StringSliceVar(&im.Labels, "labels", nil, "the classes' `labels`, in the order of the outputs")
	flags.StringSliceVar(&im.layers, "layers", nil,
		"the layers' `names` in order, where those and the widths leave it open")
	im.kind = choiceFlag(flags, "kind", "what the last layer gives", "auto",
		string(mlp.Classifier), string(mlp.Autoencoder), string(mlp.Regressor), string(mlp.Encoder))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("pixel-scale") && im.PixelScale == 0 {
			return usagef("--pixel-scale must be positive")
		}
		return im.run(cmd.Context(), args[0], args[1], out)
	}
	return cmd
}

func (im *importer) run(ctx context.Context, from, to string, out *printer) error {
	if err := checkExtension(to, ".safetensors"); err != nil {
		return err
	}
	for _, name := range im.activations {
		f, err := kernels.ParseActivation(strings.ToLower(strings.TrimSpace(name)))
		if err != nil {
			return usagef("--activation: %w", err)
		}
		im.Activations = append(im.Activations, f)
	}
	if im.kind.name != "auto" {
		im.Kind = mlp.Kind(im.kind.name)
	}
	linears, err := torch.Read(from, im.layers)
	if err != nil {
		return err
	}
	if info, err := os.Stat(to); err == nil && info.Size() > 0 {
		if old, err := trained.Load(to); err != nil || old.Network.Meta[torch.Mark] == "" {
			return notOurs(to)
		}
	}
	if im.data != "" {
		if im.Set, err = im.loader.Load(ctx, im.data); err != nil {
			return err
		}
	}
	model, err := im.Convert(linears)
	if err != nil {
		return usageError{err}
	}
	if err := model.Save(to); err != nil {
		return err
	}
	e := describe(model, to)
	e.Event = "import"
	source := console.Field{Name: "PyTorch's", Value: model.Network.Meta[torch.Mark] + ", on " + im.Formula()}
	report(out, e, "wrote "+to+"\n"+console.Fields(append(e.fields(), source)...))
	return nil
}
