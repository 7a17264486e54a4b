// An egui form, whose tree comes from AccessKit. Save prints what it holds.
use eframe::egui;

fn main() -> eframe::Result {
    let (mut name, mut gift) = (String::new(), false);
    eframe::run_simple_native("Order", Default::default(), move |context, _| {
        egui::CentralPanel::default().show(context, |ui| {
            let label = ui.label("Name");
            ui.text_edit_singleline(&mut name).labelled_by(label.id);
            ui.checkbox(&mut gift, "Gift");
            if ui.button("Save").clicked() {
                println!("saved {name} {gift}");
            }
        });
    })
}
